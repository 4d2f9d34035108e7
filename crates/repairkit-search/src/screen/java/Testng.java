package repairkit;

import java.util.Collections;
import java.util.Map;
import org.testng.ITestNGListener;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlInclude;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** Runs tests of TestNG, which it knows by their methods. */
public final class Testng implements Worker.Runner {
    @Override
    public void run(Class<?> owner, Map<String, Integer> tests, Worker.Trial trial) {
        XmlClass chosen = new XmlClass(owner);
        tests.keySet().forEach(method -> chosen.getIncludedMethods().add(new XmlInclude(method)));
        XmlSuite suite = new XmlSuite();
        new XmlTest(suite).setXmlClasses(Collections.singletonList(chosen));
        TestNG testng = new TestNG(false);
        testng.setXmlSuites(Collections.singletonList(suite));
        testng.addListener((ITestNGListener) new TestListenerAdapter() {
            @Override
            public void onTestStart(ITestResult test) {
                trial.start(tests.get(test.getMethod().getMethodName()));
            }

            @Override
            public void onTestFailure(ITestResult test) {
                trial.fail(test.getThrowable());
            }

            @Override
            public void onConfigurationFailure(ITestResult test) {
                trial.fail(test.getThrowable());
            }
        });
        testng.run();
    }
}
